// Prints a job's rows as JSON lines, in order, until the job ends. It follows
// docs/protocol.md and needs no part of Ebb.
//
//     npm install
//     node subscribe.mjs nats://127.0.0.1:4222 JOB

import { setTimeout as sleep } from "node:timers/promises";
import { decode } from "@msgpack/msgpack";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { Kvm } from "@nats-io/kv";
import { connect } from "@nats-io/transport-node";

/**
 * @typedef {{hash: string, size: number}} BlobName
 * @typedef {{state: string, cause: string, detached: boolean, schema: BlobName, progress: {delivered: number}}} Job
 * @typedef {{name: string, kind: string, levels?: string[]}} Column
 * @typedef {{columns?: Column[], shape?: number[], element?: "float32" | "float64" | "int8"}} Schema
 */

const CHUNK_SIZE = 256 * 1024;
const [url, id] = process.argv.slice(2);
const connection = await connect({ servers: url });
const manager = await jetstreamManager(connection);
const jobs = await new Kvm(jetstream(connection)).open("EBB_JOBS");

/**
 * Splits a message into its header and its body.
 * @param {Uint8Array} data
 * @returns {[any, Buffer]}
 */
function open(data) {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  if (bytes.toString("latin1", 0, 4) !== "ebb\x01") throw new Error("not a message of format 1");
  const end = 8 + bytes.readUInt32LE(4);
  return [decode(bytes.subarray(8, end)), bytes.subarray(Math.ceil(end / 8) * 8)];
}

/**
 * @param {string} stream
 * @param {string} subject
 * @returns {Promise<Uint8Array | undefined>}
 */
async function stored(stream, subject) {
  return (await manager.streams.getMessage(stream, { last_by_subj: subject }))?.data;
}

/** @returns {Promise<Job>} */
async function record() {
  const entry = await jobs.get(id);
  if (!entry) throw new Error(`there is no job ${id}`);
  return open(entry.value)[0];
}

/**
 * @param {BlobName} name
 * @returns {Promise<Buffer>}
 */
async function blob({ hash, size }) {
  const chunks = [];
  for (let i = 0; i * CHUNK_SIZE < size; i++) {
    const chunk = await stored("EBB_BLOBS", `ebb.blob.${hash}.${i}`);
    if (!chunk) throw new Error(`blob ${hash} is missing`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/**
 * Returns points as arrays, and a table's rows as objects.
 * @param {Schema} schema
 * @param {number} count
 * @param {Buffer} body
 * @returns {object[]}
 */
function rowsOf(schema, count, body) {
  if (schema.element) {
    const Numbers = { float32: Float32Array, float64: Float64Array, int8: Int8Array }[schema.element];
    const values = [...new Numbers(new Uint8Array(body).buffer)];
    const width = values.length / count;
    return Array.from({ length: count }, (_, i) => values.slice(i * width, (i + 1) * width));
  }
  /** @type {[string, unknown][][]} */
  const rows = Array.from({ length: count }, () => []);
  let offset = 0;
  for (const { name, kind, levels = [] } of schema.columns ?? []) {
    const coded = kind === "category" || kind === "boolean";
    for (const row of rows) {
      const cell = coded ? levels[body.readInt32LE(offset)] : body.readDoubleLE(offset);
      row.push([name, cell === undefined || Number.isNaN(cell) ? null : cell]);
      offset += coded ? 4 : 8;
    }
  }
  return rows.map((row) => Object.fromEntries(row));
}

let job = await record();
while (job.state === "uploading" || job.state === "queued") {
  await sleep(100);
  job = await record();
}
/** @type {Schema} */
const schema = JSON.parse((await blob(job.schema)).toString());
const [stream, prefix] = job.detached ? [`EBB_KEPT_${id}`, "ebb.kept"] : ["EBB_SAMPLES", "ebb.samples"];

for (let batch = job.progress.delivered; ; ) {
  const data = await stored(stream, `${prefix}.${id}.${batch}`);
  if (data) {
    const [header, body] = open(data);
    console.log(rowsOf(schema, header.rows, body).map((row) => JSON.stringify(row)).join("\n"));
    batch++;
  } else if (batch < job.progress.delivered) {
    batch = job.progress.delivered; // its owner has had those rows, and they are gone
  } else if (["done", "failed", "cancelled"].includes(job.state)) {
    break;
  } else {
    await sleep(50);
    job = await record();
  }
}
await connection.close();
if (job.state !== "done") throw new Error(`the job is ${job.state}: ${job.cause}`);
