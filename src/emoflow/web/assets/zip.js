// Taking the photos, recordings and videos out of a zip before it is sent.
//
// Nothing is unpacked. The other files' bytes are copied, and the zip gets a new directory. The
// offsets below are those of the zip format's records (PKWARE's APPNOTE, section 4.3).

const FILE_SIGNATURE = 0x04034b50;
const END_SIGNATURE = 0x06054b50;
const ZIP64_LOCATOR_SIGNATURE = 0x07064b50;
const END_BYTES = 22;
const ZIP64_LOCATOR_BYTES = 20;
const MAX_COMMENT_BYTES = 0xffff;
// In a field of 32 bits, this means that the real value is in a zip64 field.
const IN_ZIP64 = 0xffffffff;

const readBytes = async (file, start, end) => new DataView(await file.slice(start, end).arrayBuffer());
const uint16 = (bytes, at) => bytes.getUint16(at, true);
const uint32 = (bytes, at) => bytes.getUint32(at, true);
const uint64 = (bytes, at) => Number(bytes.getBigUint64(at, true));

// Returns the smaller zip and how many files it lacks. Any other file is returned as it is.
async function withoutMedia(file, mediaEndings) {
  const unchanged = { content: file, mediaCount: 0 };
  try {
    if (uint32(await readBytes(file, 0, 4), 0) !== FILE_SIGNATURE) return unchanged;
    const files = await listZip(file);
    // A Word or Excel file is a zip too, and it would be damaged without its pictures.
    if (files.some(({ name }) => name === "[Content_Types].xml")) return unchanged;
    const kept = files.filter(({ name }) => !mediaEndings.includes(name.slice(name.lastIndexOf(".")).toLowerCase()));
    if (!kept.length || kept.length === files.length) return unchanged;
    return { content: buildZip(file, kept), mediaCount: files.length - kept.length };
  } catch (error) {
    // A damaged zip points outside itself.
    if (error instanceof RangeError) return unchanged;
    throw error;
  }
}

async function findDirectory(file) {
  const tail = await readBytes(file, -(ZIP64_LOCATOR_BYTES + END_BYTES + MAX_COMMENT_BYTES));
  let end = tail.byteLength - END_BYTES;
  while (uint32(tail, end) !== END_SIGNATURE) end -= 1;
  const locator = end - ZIP64_LOCATOR_BYTES;
  if (uint32(tail, locator) !== ZIP64_LOCATOR_SIGNATURE) return { size: uint32(tail, end + 12), start: uint32(tail, end + 16) };
  const zip64End = await readBytes(file, uint64(tail, locator + 8), uint64(tail, locator + 8) + 56);
  return { size: uint64(zip64End, 40), start: uint64(zip64End, 48) };
}

// Each file's name, its record in the directory, and the range of its bytes.
async function listZip(file) {
  const { start, size } = await findDirectory(file);
  const directory = await readBytes(file, start, start + size);
  const files = [];
  for (let at = 0; at < size; ) {
    const [nameBytes, extraBytes, commentBytes] = [28, 30, 32].map((field) => uint16(directory, at + field));
    const record = new DataView(directory.buffer.slice(at, (at += 46 + nameBytes + extraBytes + commentBytes)));
    const name = new TextDecoder().decode(new Uint8Array(record.buffer, 46, nameBytes));
    const zip64Field = findZip64Offset(record, 46 + nameBytes);
    files.push({ name, record, zip64Field, start: zip64Field ? uint64(record, zip64Field) : uint32(record, 42) });
  }
  files.sort((a, b) => a.start - b.start);
  return files.map((each, index) => ({ ...each, end: files[index + 1]?.start ?? start }));
}

// Where a record has its file's offset as 64 bits. Null if the offset is in the usual field.
function findZip64Offset(record, extraStart) {
  if (uint32(record, 42) !== IN_ZIP64) return null;
  let at = extraStart;
  while (uint16(record, at) !== 1) at += 4 + uint16(record, at + 2);
  const sizesBeforeIt = [20, 24].filter((field) => uint32(record, field) === IN_ZIP64).length;
  return at + 4 + 8 * sizesBeforeIt;
}

function buildZip(file, files) {
  let offset = 0;
  for (const { record, zip64Field, start, end } of files) {
    if (zip64Field) record.setBigUint64(zip64Field, BigInt(offset), true);
    else record.setUint32(42, offset, true);
    offset += end - start;
  }
  const directory = new Blob(files.map(({ record }) => record));
  const endRecord = new DataView(new ArrayBuffer(END_BYTES));
  endRecord.setUint32(0, END_SIGNATURE, true);
  endRecord.setUint16(8, files.length, true);
  endRecord.setUint16(10, files.length, true);
  endRecord.setUint32(12, directory.size, true);
  endRecord.setUint32(16, offset, true);
  return new Blob([...files.map(({ start, end }) => file.slice(start, end)), directory, endRecord]);
}
