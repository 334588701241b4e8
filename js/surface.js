// Prints the package's public surface, one declaration to a line, for surface.txt.

import { readFileSync } from "node:fs";
import ts from "typescript";

function parse(name) {
  const text = readFileSync(new URL(`src/${name.replace(/js$/, "ts")}`, import.meta.url), "utf8");
  return ts.createSourceFile(name, text, ts.ScriptTarget.Latest, true);
}

function isPublic(node) {
  const isHidden =
    ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier;
  return (
    !isHidden &&
    !node.name?.getText().startsWith("#") &&
    !ts.getJSDocTags(node).some((tag) => tag.tagName.text === "internal")
  );
}

/** A declaration up to its body or its value, without comments or line breaks. */
function heading(node) {
  const end = node.body?.pos ?? node.initializer?.pos ?? node.end;
  const text = node.getSourceFile().text.slice(node.getStart(), end);
  return text
    .replace(/\/\*.*?\*\/|^export |[ =;]+$/gs, "")
    .replace(/\s+/g, " ")
    .replace(/(?<=\() |,? (?=\))/g, "");
}

/** The members of a union stand on lines of their own, so that it can grow. */
function linesOf(node) {
  const name = node.name.text;
  if (ts.isTypeAliasDeclaration(node)) {
    return (ts.isUnionTypeNode(node.type) ? node.type.types : [node.type]).map(
      (type) => `type ${name} = ${heading(type)}`,
    );
  }
  if (!node.members) return [heading(node)];
  const title = [
    ts.isClassDeclaration(node) ? "class" : "interface",
    name,
    ...(node.heritageClauses ?? []).map(heading),
  ];
  return [
    title.join(" "),
    ...node.members.filter(isPublic).map((member) => `${name}: ${heading(member)}`),
  ];
}

for (const { moduleSpecifier, exportClause } of parse("index.js").statements) {
  const names = exportClause?.elements.map((element) => element.name.text);
  for (const statement of parse(moduleSpecifier.text).statements) {
    const node = statement.declarationList?.declarations[0] ?? statement;
    const isExported = ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Export;
    if (isExported && (names?.includes(node.name.text) ?? true))
      console.log(linesOf(node).join("\n"));
  }
}
