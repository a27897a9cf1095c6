// Usage: node check_signature.js NPM_FOLDER REGISTRY_URL TOKEN SPEC
// What `npm audit signatures` does for one package, with npm's own libraries. The command itself
// cannot run in a story: it first asks Sigstore's servers for their roots.
const [npm, registry, token, spec] = process.argv.slice(2);
const library = (name) => require(require.resolve(name, { paths: [npm] }));

async function main() {
  const scope = registry.replace(/^http:/, "");
  const options = { registry, fetchRetries: 0, [`${scope}:_authToken`]: token };
  const { keys } = await library("npm-registry-fetch").json("/-/npm/v1/keys", options);
  const pem = (key) => `-----BEGIN PUBLIC KEY-----\n${key}\n-----END PUBLIC KEY-----`;
  options[`${scope}:_keys`] = keys.map((key) => ({ ...key, pemkey: pem(key.key) }));
  const manifest = await library("pacote").manifest(spec, { ...options, verifySignatures: true });
  return manifest._signatures ? "verified" : "missing";
}

main().then(console.log, (error) => console.log(error.code ?? error));
