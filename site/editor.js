// The playground's code editor, in the page's colours.
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { javascript } from '@codemirror/lang-javascript';
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  syntaxHighlighting,
} from '@codemirror/language';
import { EditorState } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';

const colors = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--special)' },
  { tag: tags.string, color: 'var(--good)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--warning)' },
  {
    tag: [tags.function(tags.variableName), tags.function(tags.propertyName)],
    color: 'var(--accent)',
  },
  { tag: tags.comment, color: 'var(--faint)' },
]);

const theme = EditorView.theme({
  '&': { height: '100%' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { font: 'var(--code)' },
  '.cm-content': { padding: '10px 0', caretColor: 'var(--text)' },
  '.cm-gutters': {
    paddingInline: '6px',
    border: 'none',
    background: 'none',
    color: 'var(--faint)',
    opacity: 0.7,
  },
});

/** Gives an object whose `text` is the editor's. Ctrl+Enter calls `run`. */
export function createEditor(parent, run) {
  const extensions = [
    keymap.of([{ key: 'Mod-Enter', run: () => (run(), true) }, ...defaultKeymap, ...historyKeymap]),
    history(),
    lineNumbers(),
    indentOnInput(),
    bracketMatching(),
    javascript(),
    syntaxHighlighting(colors),
    theme,
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ 'aria-label': 'Code' }),
  ];
  const view = new EditorView({ parent });
  return {
    get text() {
      return view.state.doc.toString();
    },
    set text(doc) {
      view.setState(EditorState.create({ doc, extensions }));
    },
  };
}
