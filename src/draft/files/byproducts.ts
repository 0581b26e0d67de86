const BYPRODUCT =
  /(?:^|\/)(?:__pycache__|\.?\w*cache|coverage|\.coverage|\.nyc_output|logs?|te?mp|\.DS_Store|[^/]*\.(?:log|pid|sw[op]|tsbuildinfo))$/;

/** Whether an ignored path is a log, a cache or the like, which programs write as they run and no result rests on. */
export function isByproduct(file: string): boolean {
  return BYPRODUCT.test(file);
}
