import decodeWebp, { init as initWebp } from '@jsquash/webp/decode.js';
import wasmBinary from '@jsquash/webp/codec/dec/webp_dec.wasm';
import { imageSize } from 'image-size';
import { orUndefined, Refusal } from '../base/errors.js';
import type { Image } from '../protocol/events/attachments.js';
import { Jimp } from './jimp.js';

interface Size {
  width: number;
  height: number;
}

export interface ScaledImage {
  image: Image;
  original: Size;
  shown: Size;
}

type Picture = Awaited<ReturnType<typeof Jimp.fromBuffer>>;

const FORMATS = ['png', 'jpg', 'gif', 'webp', 'bmp', 'tiff'];
const MAX_MEGAPIXELS = 30;
/** Servers scale a larger image down themselves, or refuse it in a request with many. */
const MAX_SHOWN_SIDE = 2000;
const MAX_SHOWN_PIXELS = 1_500_000;
/** A larger PNG is a photograph, which a JPEG holds in far fewer bytes. */
const MAX_PNG_BYTES = 500_000;
const JPEG_QUALITY = 85;
const BACKGROUNDS = { white: 0xffffffff, dark: 0x404040ff };

/** Always encodes anew, so that no server gets a damaged image, an animation, or a photograph's place and time. */
export async function scaleImage({ bytes }: { bytes: Uint8Array }): Promise<ScaledImage> {
  const { type = '', width = 0, height = 0 } = orUndefined(() => imageSize(bytes)) ?? {};
  if (!FORMATS.includes(type)) throw new Refusal('is no PNG, JPEG, GIF, WebP, BMP or TIFF image, or is damaged.');
  if (width * height > MAX_MEGAPIXELS * 1e6)
    throw new Refusal(`has ${width}×${height} pixels, and the limit is ${MAX_MEGAPIXELS} megapixels.`);

  const picture = await decode(Buffer.from(bytes), type);
  const original = { width: picture.width, height: picture.height };
  const factor = Math.min(MAX_SHOWN_SIDE / Math.max(width, height), Math.sqrt(MAX_SHOWN_PIXELS / (width * height)), 1);
  const scaled = (length: number): number => Math.max(1, Math.floor(length * factor));
  const shown = { width: scaled(original.width), height: scaled(original.height) };
  const opaque = picture.hasAlpha() ? onBackground(picture) : picture;
  if (factor < 1) opaque.resize({ w: shown.width, h: shown.height });

  const png = type === 'jpg' ? undefined : await opaque.getBuffer('image/png', { colorType: 2, deflateStrategy: 0 });
  const image =
    png && png.length <= MAX_PNG_BYTES
      ? { mediaType: 'image/png', base64: png.toString('base64') }
      : {
          mediaType: 'image/jpeg',
          base64: (await opaque.getBuffer('image/jpeg', { quality: JPEG_QUALITY })).toString('base64'),
        };
  return { image, original, shown };
}

async function decode(bytes: Buffer, type: string): Promise<Picture> {
  if (type !== 'webp') return Jimp.fromBuffer(bytes, { 'image/jpeg': { maxMemoryUsageInMB: 1024 } });
  await initWebp({ wasmBinary });
  const { data, width, height } = (await decodeWebp(new Uint8Array(bytes).buffer)) as Size & { data: Uint8Array };
  // Jimp takes all the memory behind the pixels, and a small Buffer shares that with others.
  return Jimp.fromBitmap({ data: new Uint8Array(data), width, height }) as Picture;
}

/** Servers drop transparency in different ways, and a white logo on white would be an empty picture. */
function onBackground(picture: Picture): Picture {
  const { data, width, height } = picture.bitmap;
  let isAllLight = true;
  for (let at = 0; at < data.length && isAllLight; at += 4)
    isAllLight = data.readUInt8(at + 3) < 128 || data.readUInt8(at + 1) > 200;
  const color = isAllLight ? BACKGROUNDS.dark : BACKGROUNDS.white;
  return new Jimp({ width, height, color }).composite(picture) as Picture;
}
