/** A Rust library with these files. */
export function crate(name, files) {
  const manifest = `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n`;
  return {
    language: 'rust',
    command: 'cargo test --offline',
    files: { '.gitignore': 'target/\nCargo.lock\n', 'Cargo.toml': manifest, ...files },
  };
}
