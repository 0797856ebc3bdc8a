// Usage: standalone.js URI DATABASE. Each document says in `by` who is expected to make its id.
const { MongoClient } = require("mongodb");

async function main(uri, database) {
  const client = new MongoClient(uri, { retryWrites: false });
  const collection = client.db(database).collection("c");
  const documents = (count, by) => Array.from({ length: count }, () => ({ by }));
  await collection.insertOne({ by: "client" });
  await collection.insertMany(documents(200, "client"));
  await collection.insertOne({ by: "proxy" }, { forceServerObjectId: true });
  await collection.insertMany(documents(199, "proxy"), { forceServerObjectId: true });
  await collection.updateOne({ by: "server" }, { $set: { n: 1 } }, { upsert: true });
  console.log((await collection.find().batchSize(50).toArray()).length);
  await client.close();
}

main(...process.argv.slice(2));
