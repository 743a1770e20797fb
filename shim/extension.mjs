// Hands this extension's process over to the gustlock program beside this file.
import { spawn } from "node:child_process";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const folder = dirname(fileURLToPath(import.meta.url));
const windows = process.platform === "win32";
const program = join(folder, windows ? "gustlock.exe" : "gustlock");
const args = ["extension", basename(folder)];

if (process.execve && !windows) process.execve(program, [program, ...args], process.env);
spawn(program, args, { stdio: "inherit", windowsHide: true }).on("exit", (code) => process.exit(code ?? 1));
