"""Inserts until standard input ends, tries a replica set's other features, and prints what it saw."""

import json
import select
import sys

import bson
from bson.raw_bson import RawBSONDocument
from pymongo import MongoClient
from pymongo.read_preferences import Secondary

uri, database = sys.argv[1:]
# A first retry may go to the primary that is stepping down. With a time limit the driver tries again.
with MongoClient(uri, w="majority", timeoutMS=60_000) as client:
    db = client[database]
    inserted = 0
    while not select.select([sys.stdin], [], [], 0)[0]:
        db.c.insert_one({})
        db.c.insert_many([RawBSONDocument(bson.encode({"n": n})) for n in range(3)])
        inserted += 4

    with db.c.watch() as changes, client.start_session() as session:
        session.start_transaction()
        db.c.insert_one({}, session=session)
        session.abort_transaction()
        session.with_transaction(lambda _: db.c.insert_one({}, session=session))
        watched = next(changes)["documentKey"]["_id"]

    explained = db.command("explain", {"find": "c"}, read_preference=Secondary([{"use": "reports"}]))
    servers = client.topology_description.server_descriptions()
    result = {
        "inserted": inserted + 1,
        "watched": str(watched),
        "readFrom": explained["serverInfo"]["port"],
        "servers": [f"{host}:{port}" for host, port in servers],
    }
    print(json.dumps(result))
