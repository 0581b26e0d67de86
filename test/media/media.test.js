import assert from 'node:assert/strict';
import fs from 'node:fs';
import encodeWebp, { init as initWebp } from '@jsquash/webp/encode.js';
import { imageSize } from 'image-size';
import { PNG } from 'pngjs';
import { Jimp } from '../../src/media/jimp.js';
import { imagesIn, pdf, picture } from '../support/picture.js';
import { read, say, shell, together } from '../support/script.js';
import { afterRun } from '../support/session.js';
import { needsSandbox } from '../support/systems.js';

const RED = [255, 0, 0, 255];

/** What the model gets for reading these files. */
async function seen(files, more) {
  const { model } = await afterRun({
    files,
    script: [together(...Object.keys(files).map((path) => read(path, more)))],
  });
  return { texts: model.results(), images: imagesIn(model.requests.at(-1)) };
}

function sizeOf(image) {
  const { width, height } = imageSize(image);
  return [width, height];
}

async function webp(width, height) {
  await initWebp({ wasmBinary: fs.readFileSync('node_modules/@jsquash/webp/codec/enc/webp_enc_simd.wasm') });
  return Buffer.from(await encodeWebp(PNG.sync.read(picture(width, height, RED)), { lossless: 1 }));
}

describe('read, on an image', () => {
  it('shows it in any usual format, whatever its name says', async () => {
    const red = await Jimp.fromBuffer(picture(30, 20, RED));
    const { texts, images } = await seen({
      'a.png': picture(30, 20, RED),
      'b.JPG': await red.getBuffer('image/jpeg'),
      'c.gif': await red.getBuffer('image/gif'),
      'd.bmp': await red.getBuffer('image/bmp'),
      'e.webp': await webp(30, 20),
      'really a png.jpeg': picture(30, 20, RED),
    });
    assert.deepEqual(texts, Array(6).fill('[An image of 30×20 pixels.]'));
    assert.deepEqual(images.map(sizeOf), Array(6).fill([30, 20]));
    for (const [index, image] of images.entries()) {
      const { data } = (await Jimp.fromBuffer(image)).bitmap;
      const isRed = data.every((value, at) => Math.abs(value - RED[at % 4]) < 15);
      assert.ok(isRed, `Image ${index} is not red.`);
    }
  });

  it('scales a large one to fit, and says so', async () => {
    const { texts, images } = await seen({ 'wide.png': picture(4000, 100, RED), 'big.png': picture(2000, 1500, RED) });
    assert.deepEqual(images.map(sizeOf), [
      [2000, 50],
      [1414, 1060],
    ]);
    assert.equal(texts[0], '[An image of 4000×100 pixels, shown at 2000×50.]');
  });

  it("turns a photograph upright, and leaves out the camera's data", async () => {
    const jpeg = await (await Jimp.fromBuffer(picture(30, 20, RED))).getBuffer('image/jpeg');
    const turned = 'ffe1002245786966000049492a0008000000010012010300010000000600000000000000';
    const { images } = await seen({
      'photo.jpg': Buffer.concat([jpeg.subarray(0, 2), Buffer.from(turned, 'hex'), jpeg.subarray(2)]),
    });
    assert.deepEqual([sizeOf(images[0]), images[0].includes('Exif')], [[20, 30], false]);
  });

  it('puts a white logo on a dark ground, and any other on white', async () => {
    const logo = (colour) => {
      const png = new PNG({ width: 2, height: 1 });
      png.data.set(colour, 4);
      return PNG.sync.write(png);
    };
    const { images } = await seen({ 'white.png': logo([255, 255, 255, 255]), 'black.png': logo([0, 0, 0, 255]) });
    assert.deepEqual(
      images.map((image) => PNG.sync.read(image).data[0]),
      [0x40, 0xff],
    );
  });

  it('refuses a damaged or huge one by name, and sends none of it', async () => {
    const bomb = picture();
    bomb.writeUInt32BE(50_000, 16);
    bomb.writeUInt32BE(50_000, 20);
    const { texts, images } = await seen({
      'cut.png': picture(300, 300).subarray(0, 200),
      'cut.webp': (await webp(300, 300)).subarray(0, 32),
      'empty.png': '',
      'pointer.png': 'version https://git-lfs.github.com/spec/v1\n',
      'bomb.png': bomb,
      'heavy.jpg': Buffer.alloc(21 * 2 ** 20),
    });
    const expected = [
      /cut\.png is damaged/,
      /cut\.webp is damaged/,
      /empty\.png is no PNG/,
      /pointer\.png is no PNG/,
      /bomb\.png has 50000×50000 pixels, and the limit is 30 megapixels/,
      /heavy\.jpg is larger than 20 MB/,
    ];
    for (const [index, pattern] of expected.entries()) assert.match(texts[index], pattern);
    assert.deepEqual(images, []);
  });

  it('is closed for a path in .tillerignore', async () => {
    const files = { '.tillerignore': 'scans/\n', 'scans/id.png': picture() };
    const { model } = await afterRun({ files, script: [read('scans/id.png')] });
    assert.match(model.results()[0], /closed to you/);
    assert.deepEqual(imagesIn(model.requests.at(-1)), []);
  });

  it('shows what a command has drawn, in the draft, in an ignored folder or in /tmp', async () => {
    await needsSandbox('bubblewrap');
    const files = { '.gitignore': 'out/\n', 'a.png': picture(7, 5) };
    const copies = ['b.png', 'out/c.png', '/tmp/plot.png'];
    const copy = shell(`mkdir out; ${copies.map((path) => `cp a.png ${path}`).join('; ')}`);
    const { model } = await afterRun({ files, script: [copy, together(...copies.map((path) => read(path)))] });
    assert.deepEqual(imagesIn(model.requests.at(-1)).map(sizeOf), Array(3).fill([7, 5]));
  });
});

describe('read, on a PDF', () => {
  const files = { 'spec.pdf': pdf(['First page', '', 'Third page']) };

  it('gives the text by pages, and names a page without any', async () => {
    const { texts } = await seen(files);
    assert.deepEqual(texts, [
      '[Page 1 of 3]\nFirst page\n\n[Page 2 of 3]\n[It has no text. It may be a scan.]\n\n[Page 3 of 3]\nThird page',
    ]);
  });

  it('says that text is missing where a font needs a character map', async () => {
    const system = '/CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 0 >>';
    const glyphs = `<< /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light ${system} /FontDescriptor << /Flags 6 >> >>`;
    const font = `/Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [${glyphs}]`;
    const { texts } = await seen({ 'zh.pdf': pdf(['N-'], font) });
    assert.match(texts[0], /Chinese, Japanese or Korean text is missing/);
  });

  it('counts offset and limit in pages', async () => {
    const reads = [{ limit: 1 }, { offset: -1 }, { offset: 4 }].map((more) => read('spec.pdf', more));
    const { model } = await afterRun({ files, script: [together(...reads)] });
    assert.deepEqual(model.results(), [
      '[Page 1 of 3]\nFirst page\n\n[Read on with offset 2.]',
      '[Page 3 of 3]\nThird page',
      'Error: spec.pdf has only 3 pages.',
    ]);
  });

  it('refuses a damaged or huge one by name', async () => {
    const { texts } = await seen({
      'cut.pdf': files['spec.pdf'].subarray(0, 60),
      'page.pdf': '<html>Not found</html>',
      'heavy.pdf': Buffer.alloc(51 * 2 ** 20),
    });
    assert.match(texts[0], /cut\.pdf is damaged/);
    assert.match(texts[1], /page\.pdf is damaged/);
    assert.match(texts[2], /heavy\.pdf is larger than 50 MB/);
  });
});

describe("the images of tools' results", () => {
  const widths = (request) => imagesIn(request).map((image) => sizeOf(image)[0]);
  const files = Object.fromEntries(Array.from({ length: 22 }, (_, n) => [`${n + 1}.png`, picture(n + 1, 1)]));

  it('go before any text does when the window is full, the oldest first', async () => {
    const notes = 'A line that the model has read\n'.repeat(60);
    const script = [read('notes.txt'), ...[1, 2, 3, 4, 5, 6, 7].map((n) => read(`${n}.png`)), say('End.')];
    const provider = { contextWindow: 10_000 };
    const { model, eventsOf } = await afterRun({ files: { ...files, 'notes.txt': notes }, script, provider });
    const left = widths(model.requests.at(-1));
    assert.deepEqual(left, [1, 2, 3, 4, 5, 6, 7].slice(-left.length));
    assert.ok(left.length < 7 && left.length > 0);
    assert.equal(model.results()[0].match(/A line/g).length, 60);
    assert.deepEqual([eventsOf('pruned'), eventsOf('summarised'), model.faults], [[], [], []]);
  });

  it('are kept to the number that servers take, in a window of any size', async () => {
    const reads = Object.keys(files).map((path) => read(path));
    const script = [together(...reads.slice(0, 8)), together(...reads.slice(8, 16)), together(...reads.slice(16))];
    const { model } = await afterRun({ files, script, provider: { contextWindow: 1_000_000 } });
    assert.deepEqual(widths(model.requests.at(-1)), [17, 18, 19, 20, 21, 22]);
  });
});
