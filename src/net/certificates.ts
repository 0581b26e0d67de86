// Node trusts only the certificates that it was built with. A company's own is usually in the system's store.
import fs from 'node:fs';
import type Tls from 'node:tls';
import { hasCode, orUndefined } from '../base/errors.js';

const UNTRUSTED = [
  ...['SELF_SIGNED_CERT_IN_CHAIN', 'DEPTH_ZERO_SELF_SIGNED_CERT', 'UNABLE_TO_VERIFY_LEAF_SIGNATURE'],
  ...['UNABLE_TO_GET_ISSUER_CERT', 'UNABLE_TO_GET_ISSUER_CERT_LOCALLY'],
];
/** The files of Debian, Fedora, SUSE and Alpine. */
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'];

export function isUntrusted(error: unknown): boolean {
  return hasCode(error, ...UNTRUSTED);
}

/** Node's certificates and the system's. Reading them takes a tenth of a second, so it waits until one is missed. */
export async function withSystemCertificates(): Promise<Tls.SecureContext> {
  // From version 22.15, Node can read the stores of Windows and macOS.
  const tls: typeof Tls & { getCACertificates?: (store: 'system') => string[] } = (await import('node:tls')).default;
  const files = [...VARIABLES.flatMap((name) => process.env[name] || []), ...BUNDLES];
  const inFiles = files.flatMap((file) => orUndefined(() => fs.readFileSync(file, 'utf8')) ?? []);
  return tls.createSecureContext({
    ca: [...tls.rootCertificates, ...inFiles, ...(tls.getCACertificates?.('system') ?? [])],
  });
}
