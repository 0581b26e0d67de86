import { createJimp } from '@jimp/core';
import bmp, { msBmp } from '@jimp/js-bmp';
import gif from '@jimp/js-gif';
import jpeg from '@jimp/js-jpeg';
import png from '@jimp/js-png';
import tiff from '@jimp/js-tiff';
import { methods as resize } from '@jimp/plugin-resize';

/** Jimp with only the formats and the one operation that Tiller needs. */
export const Jimp = createJimp({ formats: [png, jpeg, gif, bmp, msBmp, tiff], plugins: [resize] });
