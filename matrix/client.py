"""The matrix's client for PyMongo."""

import os
import sys

import bson
from bson.raw_bson import RawBSONDocument
from pymongo import MongoClient


def connect():
    return MongoClient(os.environ["MATRIX_URI"])[sys.argv[1]]


def document():
    return {"a": 1, "b": 2}


db = connect()
db.one.insert_one(document())
db.many.insert_many([document(), document()])
db.raw.insert_one(RawBSONDocument(bson.encode(document())))
db.command({"insert": "command", "documents": [document()]})

db.worker_fork.insert_one(document())
db.client.close()
if os.fork() == 0:
    connect().worker_fork.insert_one(document())
else:
    sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
