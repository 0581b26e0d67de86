import assert from 'node:assert/strict';
import fs from 'node:fs';
import { SteerQueue } from '../../src/loop/steer-source.js';
import { openSession } from '../support/session.js';

describe('A steer or follow-up', () => {
  it('is refused, and waits nowhere, if the log cannot take it', async () => {
    const { session, model } = await openSession();
    const log = session.getEventLog().path;
    fs.renameSync(log, `${log}.away`);
    assert.throws(() => session.injectSteer('Refused steer'));
    assert.throws(() => session.followUp('Refused follow-up'));
    fs.renameSync(`${log}.away`, log);
    await session.run('Talk.', { mode: 'quick' });
    assert.doesNotMatch(model.heard().join(), /Refused/);
  });

  it('reaches the model though its source cannot take it', async () => {
    const steerSource = Object.assign(new SteerQueue(), { push: () => Promise.reject(new Error('It is away.')) });
    const { session, model } = await openSession({ steerSource });
    await session.steer.push('Leave the lexer');
    await session.run('Talk.', { mode: 'quick' });
    assert.match(model.heard().join(), /Leave the lexer/);
  });
});
