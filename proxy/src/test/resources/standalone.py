"""Usage: standalone.py URI DATABASE. Each document says in `by` who is expected to make its id."""
import sys

import bson
from bson.raw_bson import RawBSONDocument
from pymongo import MongoClient

uri, database = sys.argv[1:]
with MongoClient(uri, retryWrites=False) as client:
    collection = client[database].c
    collection.insert_one({"by": "client"})
    collection.insert_many({"by": "client"} for _ in range(200))
    collection.insert_many([RawBSONDocument(bson.encode({"by": "proxy"}))] * 200)
    collection.update_one({"by": "server"}, {"$set": {"n": 1}}, upsert=True)
    print(len(list(collection.find(batch_size=50))))
