// Puts the platform's native binary in the place of bin/phasegate, so that no hook starts a script.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

const suffix = process.platform === "win32" ? ".exe" : "";
const platformPackage = `@phasegate/${process.platform}-${process.arch}`;
const launcher = path.join(__dirname, "bin", "phasegate");
const temporary = `${launcher}.${process.pid}`;

try {
  const binary = require.resolve(`${platformPackage}/bin/phasegate${suffix}`);
  fs.copyFileSync(binary, temporary, fs.constants.COPYFILE_FICLONE);
  fs.chmodSync(temporary, 0o755);
  fs.renameSync(temporary, launcher + suffix);
  // Windows tries phasegate.exe only where there is no file with the bare name.
  if (suffix) fs.rmSync(launcher, { force: true });
} catch (error) {
  // A teammate on another platform must still be able to install the project's other packages.
  console.warn(`phasegate: the binary of ${platformPackage} was not set up: ${error.message}`);
}
