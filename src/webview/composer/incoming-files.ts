// Files and images that are pasted or dropped anywhere on the page.
import { post } from '../host.js';

/** Models scale down what is larger, and some servers refuse it. */
const MAX_SIDE_PX = 2000;
const MAX_IMAGE_BYTES = 3 * 2 ** 20;
/** Just over the host's limit, so that the host can refuse a huge file without receiving all of it. */
const MAX_SENT_BYTES = 4 * 2 ** 20;
const MAX_FILES = 21;

export function takeIncomingFiles(): void {
  document.addEventListener('paste', (event) => {
    // Office programs put a picture of the text beside it.
    const data = event.clipboardData;
    if (!data?.files.length || (data.types.includes('text/html') && data.getData('text/plain'))) return;
    event.preventDefault();
    void send(data.files);
  });
  document.addEventListener('dragover', (event) => {
    if (event.dataTransfer?.types.some((type) => type === 'Files' || type.endsWith('uri-list'))) event.preventDefault();
  });
  document.addEventListener('drop', (event) => {
    const data = event.dataTransfer;
    // The standard list has only the first of several files from the explorer.
    const list = data?.getData('application/vnd.code.uri-list') || data?.getData('text/uri-list') || '';
    const uris = list.split(/\r?\n/).filter((uri) => /^(file|vscode-remote):/.test(uri));
    if (!data || (uris.length === 0 && data.files.length === 0)) return;
    event.preventDefault();
    if (data.files.length > 0) void send(data.files);
    else post({ type: 'drop', uris });
  });
}

async function send(files: FileList): Promise<void> {
  for (const given of Array.from(files).slice(0, MAX_FILES)) {
    const file = await scaledDown(given).catch(() => given);
    const reader = new FileReader();
    await new Promise((resolve) => {
      reader.onloadend = resolve;
      reader.readAsDataURL(file.slice(0, MAX_SENT_BYTES));
    });
    if (typeof reader.result === 'string')
      post({ type: 'paste', name: file.name, base64: reader.result.replace(/^[^,]*,?/, '') });
  }
}

/** Rejects if the file is not an image. */
async function scaledDown(file: File): Promise<File> {
  const image = await createImageBitmap(file);
  const scale = Math.min(1, MAX_SIDE_PX / Math.max(image.width, image.height));
  if (scale === 1 && file.size <= MAX_IMAGE_BYTES && /^image\/(png|jpeg)$/.test(file.type)) return file;
  const canvas = new OffscreenCanvas(Math.ceil(image.width * scale), Math.ceil(image.height * scale));
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  const png = await canvas.convertToBlob();
  const [blob, ending] =
    png.size <= MAX_IMAGE_BYTES ? [png, '.png'] : [await canvas.convertToBlob({ type: 'image/jpeg' }), '.jpg'];
  return new File([blob], file.name.replace(/(\.\w+)?$/, ending));
}
