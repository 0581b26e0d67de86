import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { Image } from '../../protocol/events/attachments.js';
import { lookUp, post } from '../host.js';

/** The images that a call gave the model. A click opens one at its full size. */
export function ResultImages({ callId, subject }: { callId: string; subject: string }): JSX.Element {
  const [images, setImages] = useState<Image[]>([]);
  useEffect(() => void lookUp('images', callId).then((found) => setImages(found ?? [])), [callId]);
  return (
    <div class="result-images">
      {images.map(({ mediaType, base64 }, index) => (
        <button
          type="button"
          title={l10n.t('Open the image')}
          onClick={() => post({ type: 'show-image', callId, index })}
        >
          <img src={`data:${mediaType};base64,${base64}`} alt={subject} />
        </button>
      ))}
    </div>
  );
}
