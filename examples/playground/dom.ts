// Text only ever enters the page as text nodes, so nothing typed can become markup.

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function element(tag: string, className: string, ...children: (Node | string)[]) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export function button(onClick: () => void, ...children: (Node | string)[]): HTMLElement {
  const node = element("button", "", ...children);
  node.addEventListener("click", onClick);
  return node;
}

/** One row of a description list. */
export function definition(term: string, ...description: (Node | string)[]): HTMLElement[] {
  return [element("dt", "", term), element("dd", "", ...description)];
}
