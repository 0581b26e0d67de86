// Lets Node import the TypeScript source, and prompts as text, as the build does.
import { register } from 'node:module';
import 'tsx';

register('./markdown-loader.js', import.meta.url);
