// Inserts about 50 documents a second. Arguments: URI, application name, database, number of documents.
const { setTimeout: sleep } = require('node:timers/promises');
const { MongoClient } = require('mongodb');

async function write(uri, appName, database, count) {
  const client = new MongoClient(uri, { appName });
  for (let n = 0; n < Number(count); n++) {
    await client.db(database).collection('orders').insertOne({ n });
    await sleep(20);
  }
  await client.close();
}

write(...process.argv.slice(2));
