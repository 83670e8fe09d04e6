// Builds a tree of stages.
import { ValueError } from '../errors.js';
import { Encoder } from './encoder.js';
import { asAdaptiveStage, checkStage, type Stage } from './stage.js';

/** A stage, and the stages that further encode its outputs. */
export class EncoderComposer {
  readonly stage: Stage;
  readonly #children = new Map<string, EncoderComposer>();

  constructor(stage: Stage) {
    this.stage = checkStage(stage);
  }

  /** Has `stage` encode this node's output `key`. Gives the new child. */
  addChild(stage: Stage, key: string): EncoderComposer {
    const child = new EncoderComposer(stage);
    this.#attach(child, key);
    return child;
  }

  /** Has this node encode the output `key` of `stage`. Gives the new parent. */
  addParent(stage: Stage, key: string): EncoderComposer {
    const parent = new EncoderComposer(stage);
    parent.#attach(this, key);
    return parent;
  }

  /** The encoder of this node and its descendants. Its ancestors are no part of it. */
  make(): Encoder {
    const children = [...this.#children].map(([key, child]) => [key, child.make()] as const);
    return new Encoder(asAdaptiveStage(this.stage), Object.fromEntries(children));
  }

  #attach(child: EncoderComposer, key: string): void {
    const { name, compressibleTensorsKeys: keys } = this.stage;
    if (!keys.includes(key)) {
      const known = keys.length > 0 ? `It has: ${keys.join(', ')}.` : 'Nothing can follow it.';
      const fault = `the stage ${name} has no compressible output '${String(key)}'`;
      throw new ValueError(`key: ${fault}. ${known}`, 'key');
    }
    if (this.#children.has(key)) {
      const remedy = 'Add the new stage to that child.';
      throw new ValueError(`key: '${key}' of the stage ${name} has a child. ${remedy}`, 'key');
    }
    this.#children.set(key, child);
  }
}
