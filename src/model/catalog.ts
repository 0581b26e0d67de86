// Prices and context windows of hosted models, from the list that ships with @pydantic/genai-prices. Nothing is fetched.
import type { PriceCalculationResult } from '@pydantic/genai-prices';
import { loadPrices } from '../base/large-packages.js';
import { LOOPBACK_HOSTS } from '../base/loopback.js';
import type { Usage } from '../protocol/events/events.js';
import type { Price } from './provider.js';

export interface CatalogKey {
  baseURL: string;
  model: string;
}

/** Few enough to stay in the lowest tier of a price. */
const SAMPLE_TOKENS = 1000;
/** What Anthropic adds to the price of input that it caches for five minutes. */
const CACHE_WRITE_SURCHARGE = 0.25;

export function catalogInfo(listed: CatalogKey): { price?: Price; contextWindow?: number } {
  const found = lookUp(listed, { input: SAMPLE_TOKENS, output: SAMPLE_TOKENS });
  if (!found) return {};
  const input = (found.input_price * 1e6) / SAMPLE_TOKENS;
  const output = (found.output_price * 1e6) / SAMPLE_TOKENS;
  return { price: found.total_price > 0 ? { input, output } : undefined, contextWindow: found.model.context_window };
}

/** Applies the list's tiers, hours and cache prices. An entry without prices is unknown, not free. */
export function catalogCost(listed: CatalogKey, usage: Usage): number | undefined {
  return lookUp(listed, usage)?.total_price || undefined;
}

export function costAt(price: Price, { input, output, cached = 0, cacheWritten = 0 }: Usage): number {
  const uncached = input - cached + cacheWritten * CACHE_WRITE_SURCHARGE;
  return (uncached * price.input + cached * (price.cached ?? price.input) + output * price.output) / 1e6;
}

function lookUp(
  { baseURL, model }: CatalogKey,
  { input, output, cached = 0, cacheWritten }: Usage,
): PriceCalculationResult {
  // The price list has no local servers.
  if (LOOPBACK_HOSTS.includes(new URL(baseURL).hostname)) return null;
  const usage = {
    input_tokens: input,
    output_tokens: output,
    cache_read_tokens: Math.min(cached, input),
    ...(cacheWritten && { cache_write_tokens: cacheWritten }),
  };
  return loadPrices().calcPrice(usage, model, { providerApiUrl: baseURL });
}
