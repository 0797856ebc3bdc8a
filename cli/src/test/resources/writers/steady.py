"""Inserts about 50 documents a second. Arguments: URI, application name, database, number of documents."""
import sys
import time

from pymongo import MongoClient

uri, app, database, count = sys.argv[1:]
orders = MongoClient(uri, appname=app)[database].orders
for n in range(int(count)):
    orders.insert_one({"n": n})
    time.sleep(0.02)
