// Packages that take much memory and that many sessions never need. Their callers cannot await an import.
/* eslint-disable @typescript-eslint/no-require-imports */
import type * as Xml from 'fast-xml-parser';
import type * as Prices from '@pydantic/genai-prices';
import type * as Unbash from 'unbash';
import type * as Yaml from 'yaml';

export const loadPrices = (): typeof Prices => require('@pydantic/genai-prices') as typeof Prices;
export const loadXml = (): typeof Xml => require('fast-xml-parser') as typeof Xml;
export const loadUnbash = (): typeof Unbash => require('unbash') as typeof Unbash;
export const loadYaml = (): typeof Yaml => require('yaml') as typeof Yaml;
