// Builds the files that the Go binary embeds, into ../assets or the folder given.
import { copyFile, readdir, readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "../assets";

const { metafile } = await build({
  entryPoints: [
    { in: "src/main.tsx", out: "studio" },
    { in: "src/styles/index.css", out: "studio" },
  ],
  outdir,
  bundle: true,
  minify: true,
  metafile: true,
  format: "esm",
  target: "es2023",
  lineLimit: 500,
  legalComments: "none",
  banner: { js: "/* The licences of the libraries in this file are in licenses.txt. */" },
});

for (const name of ["index.html", "icon.svg"]) await copyFile(`src/${name}`, `${outdir}/${name}`);

const bundled = Object.keys(metafile.inputs).map((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/)?.[0]);
// dagre's build has graphlib inside it.
const folders = new Set([...bundled.filter(Boolean), "node_modules/@dagrejs/graphlib"]);
const notices = [];
for (const folder of [...folders].sort()) {
  const { name, version, license } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
  const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file ? await readFile(`${folder}/${file}`, "utf8") : `Licence: ${license}`;
  notices.push(`${name} ${version}\n\n${text.replaceAll("\r", "").trim()}\n`);
}
await writeFile(`${outdir}/licenses.txt`, notices.join(`\n${"-".repeat(72)}\n\n`));
