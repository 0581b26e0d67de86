import assert from 'node:assert/strict';
import { test } from 'node:test';
import { invoiceTotal, lineTotal, taxOn } from '../src/invoice.js';

test('nine pieces cost the full price', () => {
  assert.equal(lineTotal({ price: 200, quantity: 9 }), 1800);
});

test('ten pieces get the bulk discount', () => {
  assert.equal(lineTotal({ price: 200, quantity: 10 }), 1900);
});

test('tax is rounded to the nearest cent', () => {
  assert.equal(taxOn(999, 0.2), 200);
});

test('an invoice is its lines plus tax', () => {
  assert.equal(invoiceTotal([{ price: 500, quantity: 2 }], 0.2), 1200);
});
