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
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let position = 0; position < bytes.length; position++) bytes[position] = characters.charCodeAt(position);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

// Many short lists of codes, end to end in one array.
class Lists {
  constructor({ lengths, cells }) {
    this.height = lengths.length;
    this.cells = cells;
    this.starts = new Uint32Array(lengths.length + 1);
    for (let list = 0; list < lengths.length; list++) this.starts[list + 1] = this.starts[list] + lengths[list];
  }

  at(list) {
    return Array.from(this.cells.subarray(this.starts[list], this.starts[list + 1]));
  }

  // Marks each list that has a cell `c` for which `isWanted[c]` is true.
  holdsAny(isWanted) {
    const marks = new Uint8Array(this.height);
    for (let list = 0; list < this.height; list++) {
      for (let cell = this.starts[list]; cell < this.starts[list + 1]; cell++) {
        if (isWanted[this.cells[cell]]) marks[list] = 1;
      }
    }
    return marks;
  }
}
