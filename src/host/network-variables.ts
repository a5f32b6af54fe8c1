// The variables by which Codex, Node, Git and curl find a proxy and a company's certificates.
import { delimiter } from "node:path";
import { absolutePath } from "../system/paths.ts";

const PROXY = /^(https?|wss?|all|no)_proxy$/i;
const SWITCH = /^NODE_USE_(ENV_PROXY|SYSTEM_CA)$/;
const CERTIFICATES =
  /^(CODEX_CA_CERTIFICATE|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(CURL|REQUESTS)_CA_BUNDLE|GIT_SSL_CAINFO)$/;

/** `secret` names the proxies with a login in their address. Even a lone user name can be a token. */
export function networkVariables(env: NodeJS.ProcessEnv): { plain: Record<string, string>; secret: string[] } {
  const plain: Record<string, string> = {};
  const secret: string[] = [];
  // The order is fixed, so that installing from another shell gives the same file.
  for (const name of Object.keys(env).sort()) {
    const value = env[name]?.trim();
    if (!value) continue;
    if (PROXY.test(name) && value.includes("@")) secret.push(name);
    else if (PROXY.test(name) || SWITCH.test(name)) plain[name] = value;
    else if (CERTIFICATES.test(name)) {
      const paths = name === "SSL_CERT_DIR" ? value.split(delimiter).filter(Boolean) : [value];
      plain[name] = paths.map((path) => absolutePath(path)).join(delimiter);
    }
  }
  return { plain, secret };
}
