import * as vscode from 'vscode';

const MODEL = {
  id: 'one',
  name: 'Scripted One',
  family: 'one',
  version: '1',
  maxInputTokens: 50_000,
  maxOutputTokens: 1000,
  capabilities: { toolCalling: true },
};

export function activate() {
  vscode.lm.registerLanguageModelChatProvider('scripted', {
    provideLanguageModelChatInformation: () => [MODEL],
    provideTokenCount: () => 1,
    provideLanguageModelChatResponse(_, __, { tools }, progress) {
      progress.report(
        tools[0].name === 'ping'
          ? new vscode.LanguageModelToolCallPart('call', 'ping', { word: 'hello' })
          : new vscode.LanguageModelTextPart('From the editor.'),
      );
    },
  });
  vscode.window.setStatusBarMessage('A model is on offer');
}
