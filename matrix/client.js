// The matrix's client for the Node.js driver. With a second argument it is a worker, and inserts only there.
const { fork } = require('node:child_process');
const { once } = require('node:events');
const { Worker } = require('node:worker_threads');
const { MongoClient } = require('mongodb');

const [name, workerCollection] = process.argv.slice(2);
const document = () => ({ a: 1, b: 2 });

async function parent(db) {
  await db.collection('one').insertOne(document());
  await db.collection('many').insertMany([document(), document()]);
  await db.collection('option').insertOne(document(), { forceServerObjectId: true });
  await db.command({ insert: 'command', documents: [document()] });

  const workers = {
    worker_thread: (argv) => new Worker(__filename, { argv }),
    worker_process: (argv) => fork(__filename, argv),
  };
  for (const [collection, start] of Object.entries(workers)) {
    await db.collection(collection).insertOne(document());
    const [status] = await once(start([name, collection]), 'exit');
    if (status !== 0) throw new Error(`${collection} ended with status ${status}`);
  }
}

const client = new MongoClient(process.env.MATRIX_URI);
const db = client.db(name);
const work = workerCollection ? db.collection(workerCollection).insertOne(document()) : parent(db);
work.finally(() => client.close());
