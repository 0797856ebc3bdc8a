// Reads the next page of orders for each line of input, and prints its ids on one line.
// Arguments: the way of paging, URI, database.
const { createInterface } = require('node:readline');

const limit = 60;

async function cursorPagination(uri, database, method, query) {
  const { MongoClient } = require('mongodb6');
  const paging = require('mongo-cursor-pagination');
  const orders = new MongoClient(uri).db(database).collection('orders');
  let next;
  return async () => {
    const page = await paging[method](orders, { ...query(), paginatedField: '_id', sortAscending: true, limit, next });
    next = page.next || next;
    return page.results;
  };
}

const ways = {
  'pagination-find': (uri, database) => cursorPagination(uri, database, 'find', () => ({ query: { status: 'paid' } })),
  'pagination-aggregate': (uri, database) =>
    cursorPagination(uri, database, 'aggregate', () => ({ aggregation: [{ $match: { status: 'paid' } }] })),
  async mongoose(uri, dbName) {
    const mongoose = require('mongoose');
    await mongoose.connect(uri, { dbName });
    const Order = mongoose.model('Order', new mongoose.Schema({ status: String }));
    let last;
    return async () => {
      const page = await (last ? Order.where('_id').gt(last) : Order.find()).sort('_id').limit(limit);
      last = page.at(-1)?.id ?? last;
      return page;
    };
  },
};

async function serve(way, uri, database) {
  const nextPage = await ways[way](uri, database);
  for await (const _ of createInterface({ input: process.stdin })) {
    console.log((await nextPage()).map((order) => order._id).join(' '));
  }
  process.exit();
}

serve(...process.argv.slice(2));
