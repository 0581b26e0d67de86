import { createJimp } from '@jimp/core';
import bmp, { msBmp } from '@jimp/js-bmp';
import gif from '@jimp/js-gif';
import jpeg from '@jimp/js-jpeg';
import png from '@jimp/js-png';
import tiff from '@jimp/js-tiff';
import { methods as resize } from '@jimp/plugin-resize';

type Formats = (typeof png | typeof jpeg | typeof gif | typeof bmp | typeof msBmp | typeof tiff)[];

/** Jimp with only the formats and the one operation that Tiller needs. */
export const Jimp: ReturnType<typeof createJimp<(typeof resize)[], Formats>> = createJimp({
  formats: [png, jpeg, gif, bmp, msBmp, tiff],
  plugins: [resize],
});
