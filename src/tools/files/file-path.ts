import * as z from 'zod';
import description from '../../../prompts/tools/path.md';

export const filePath = z.string().min(1).describe(description.trim());
