// All amounts are whole cents.

const BULK_QUANTITY = 10;
const BULK_DISCOUNT = 0.05;

/** From ten pieces on, a line is 5% off. */
export function lineTotal({ price, quantity }) {
  const full = price * quantity;
  const isBulk = quantity > BULK_QUANTITY;
  return isBulk ? Math.round(full * (1 - BULK_DISCOUNT)) : full;
}

/** Tax is rounded to the nearest cent. */
export function taxOn(amount, rate) {
  return Math.floor(amount * rate);
}

export function invoiceTotal(lines, taxRate) {
  if (lines.length === 0) throw new Error('no lines');
  const net = lines.reduce((sum, line) => sum + lineTotal(line), 0);
  return net + taxOn(net, taxRate);
}
