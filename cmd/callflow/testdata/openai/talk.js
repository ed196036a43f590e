// Holds a call with the order-status flow. The client finds the server and the
// key in OPENAI_BASE_URL and OPENAI_API_KEY.
import assert from "node:assert/strict";
import OpenAI from "openai";

const client = new OpenAI();
const model = "order-status";
const tools = [{ type: "function", function: { name: "end_call", parameters: { type: "object", properties: {} } } }];
const messages = [{ role: "system", content: "This is ignored." }];

async function turn(words) {
  messages.push({ role: "user", content: words });
  const pieces = [];
  const stream = client.chat.completions.stream({ model, messages, tools, stream_options: { include_usage: true } });
  const completion = await stream.on("content", (piece) => pieces.push(piece)).finalChatCompletion();
  const { message } = completion.choices[0];
  // The same request again, not streamed.
  const again = await client.chat.completions.create({ model, messages, tools });
  assert.equal(again.choices[0].message.content, message.content);
  messages.push({ role: "assistant", content: message.content });
  console.log(pieces.join("|"), ...(message.tool_calls ?? []).map((call) => `<${call.function.name}>`));
}

await turn("Hello");
await turn("It's B2345");
await turn("Thanks");

assert.ok((await client.models.list()).data.some(({ id }) => id === model));
await assert.rejects(client.chat.completions.create({ model: "nobody", messages }), OpenAI.NotFoundError);
await assert.rejects(new OpenAI({ apiKey: "wrong" }).models.list(), OpenAI.AuthenticationError);
