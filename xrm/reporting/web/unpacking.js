// Undoes packing.py: compressed text becomes typed arrays.

const DECODERS = {
  floats: buffer => new Float64Array(buffer),
  codes: buffer => new Uint32Array(buffer),
  json: buffer => JSON.parse(new TextDecoder().decode(buffer)),
};

// Gives a copy of the content in which everything that was packed is unpacked.
async function unpacked(content) {
  if (content === null || typeof content !== "object") return content;
  if (Array.isArray(content)) return Promise.all(content.map(unpacked));
  if (content.packed) return DECODERS[content.packed](await inflated(content.base64));
  const values = await unpacked(Object.values(content));
  return Object.fromEntries(Object.keys(content).map((key, position) => [key, values[position]]));
}

function inflated(base64) {
  const stream = new Response(bytesOf(base64)).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

function bytesOf(base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let position = 0; position < bytes.length; position++) bytes[position] = characters.charCodeAt(position);
  return bytes;
}
