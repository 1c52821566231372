// npm calls this in its own clone when cubisect is installed from a git URL.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { installAndBuild } from "./setup.mjs";

// With --global, npm has by now linked that clone into the prefix, and would unpack into it as it deletes it.
const {
  npm_config_global: isGlobal,
  npm_config_global_prefix: prefix = "",
  _PACOTE_NO_PREPARE_: isClone,
} = process.env;
const place = join(prefix, "lib/node_modules/cubisect");
if (
  isGlobal &&
  isClone &&
  existsSync(place) &&
  lstatSync(place).isSymbolicLink() &&
  realpathSync(place) === process.cwd()
) {
  unlinkSync(place);
  mkdirSync(place);
}
installAndBuild({ withTestTools: !isClone });
