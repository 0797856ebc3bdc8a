// Inserts until standard input ends, tries a replica set's other features, and prints what it saw.
const { MongoClient, ReadPreference } = require('mongodb');

async function main(uri, database) {
  let writing = true;
  process.stdin.on('end', () => (writing = false)).resume();

  const client = new MongoClient(uri, { w: 'majority' });
  let servers;
  client.on('topologyDescriptionChanged', (event) => (servers = [...event.newDescription.servers.keys()]));
  const db = client.db(database);
  // A first retry may go to the primary that is stepping down. With a time limit the driver tries again.
  const collection = db.collection('c', { timeoutMS: 60_000 });
  let inserted = 0;
  while (writing) {
    await collection.insertOne({});
    await collection.insertMany([{ n: 0 }, { n: 1 }, { n: 2 }], { forceServerObjectId: true });
    inserted += 4;
  }

  const changes = collection.watch();
  await changes.tryNext();
  await client.withSession(async (session) => {
    session.startTransaction();
    await collection.insertOne({}, { session });
    await session.abortTransaction();
    await session.withTransaction(() => collection.insertOne({}, { session }));
  });
  const watched = (await changes.next()).documentKey._id;
  await changes.close();

  const readPreference = new ReadPreference('secondary', [{ use: 'reports' }]);
  const explained = await db.command({ explain: { find: 'c' } }, { readPreference });
  console.log(JSON.stringify({ inserted: inserted + 1, watched, readFrom: explained.serverInfo.port, servers }));
  await client.close();
}

main(...process.argv.slice(2));
