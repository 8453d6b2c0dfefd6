// Runs a model in onnxruntime-web: `node run.mjs MODULES MODEL`, with tensors as JSON in and out.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [modules, model] = process.argv.slice(2);
const ort = createRequire(`${modules}/`)("onnxruntime-web");
ort.env.wasm.numThreads = 1;

const session = await ort.InferenceSession.create(readFileSync(model));
const feeds = JSON.parse(readFileSync(0, "utf-8")).map(({ type, data, dims }, position) => [
  session.inputNames[position],
  new ort.Tensor(type, type === "int64" ? data.map(BigInt) : data, dims),
]);
const outputs = await session.run(Object.fromEntries(feeds));
const results = session.outputNames
  .map((name) => outputs[name])
  .map(({ type, data, dims }) => ({ type, data: Array.from(data, Number), dims }));
console.log(JSON.stringify(results));
