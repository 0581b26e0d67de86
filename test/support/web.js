// Small web apps, for the browser and the preview.
import { Project } from './project.js';
import { call, shell } from './script.js';

export const browser = (action, more) => call('browser', { action, ...more });
export const START = shell('npm run dev', { background: true });

const SERVER = `import fs from 'node:fs';
import http from 'node:http';
const port = Number(process.env.PORT ?? PORT_NUMBER);
const server = http.createServer((request, response) => {
  if (request.url === '/moved') return response.writeHead(302, { location: 'http://localhost:' + port + '/other.html' }).end();
  const file = request.url === '/' ? 'index.html' : '.' + request.url;
  if (!fs.existsSync(file)) return response.writeHead(404).end('Missing');
  response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'x-frame-options': 'DENY' }).end(fs.readFileSync(file));
}).listen(port, 'localhost', () => console.log('Listening on http://localhost:' + server.address().port + '/'));
`;

/** An app with a server that reads its files at each request, and has no hot reload. */
export function plainApp(pages, port = 5173) {
  const manifest = { type: 'module', scripts: { dev: 'node server.js' }, dependencies: { express: '*' } };
  return new Project({
    'package.json': JSON.stringify(manifest),
    'server.js': SERVER.replace('PORT_NUMBER', port),
    ...pages,
  });
}

export const APP = `import { useState } from 'react';
import { Price } from './Price';

export function App() {
  const [count, setCount] = useState(0);
  return (
    <main style={{ fontFamily: 'sans-serif', padding: 24 }}>
      <h1>Tea shop</h1>
      <p>Green tea, picked in spring.</p>
      <button onClick={() => setCount(count + 1)}>Add to cart</button>
      <p>
        In the cart: <b>{count}</b>
      </p>
      <hr />
      <Price cents={count * 450} />
    </main>
  );
}
`;

/** A Vite and React app in TypeScript, whose packages are linked from Tiller's own. */
export function viteApp() {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    jsx: 'react-jsx',
    module: 'preserve',
    types: [],
    skipLibCheck: true,
  };
  const files = {
    '.gitignore': 'node_modules/\n',
    'package.json': JSON.stringify({ type: 'module', scripts: { dev: 'vite' } }),
    'tsconfig.json': JSON.stringify({ compilerOptions, include: ['src'] }),
    'vite.config.js': "import react from '@vitejs/plugin-react';\nexport default { plugins: [react()] };\n",
    'index.html':
      '<!doctype html><title>Tea</title><div id="root"></div><script type="module" src="/src/main.tsx"></script>\n',
    'src/main.tsx':
      "import { createRoot } from 'react-dom/client';\nimport { App } from './App';\n\ncreateRoot(document.getElementById('root')!).render(<App />);\n",
    'src/App.tsx': APP,
    'src/Price.tsx':
      'export function Price({ cents }: { cents: number }) {\n  return <p>{`Total: ${(cents / 100).toFixed(2)}`}</p>;\n}\n',
  };
  const project = new Project(files, { git: true });
  for (const name of [
    'typescript',
    'vite',
    '.bin/vite',
    '@vitejs/plugin-react',
    'react',
    'react-dom',
    '@types/react',
    '@types/react-dom',
  ])
    project.linkPackage(name);
  return project;
}
