// Where CPU tensors keep their bytes. The garbage collector owns them, and the core's memory is only
// a bounded cache: a block that is evicted moves to a typed array, which is collected with the last
// tensor that points at it. This works inside a synchronous loop, where finalizers never run.
import { raw } from '../core/index.js';
import { LimitError } from '../errors.js';
import type { Storage } from './tensor.js';
import { copyIn, copyOut } from './views.js';

/** src/bindings/allocator.cpp */
interface AlignedAllocator {
  allocateAligned(alignment: number, bytes: number): number;
}

// Small tensors share pages, so that they cost no allocation and a kept one holds little else.
const pageBytes = 1024;
const mostSharedBytes = 256;
// Dropped results cycle through the budget, so it starts small enough to stay in the CPU's caches.
const leastBudget = 8 << 20;
const mostBudget = 2 ** 31;
// A block is charged this much more, so that few are listed and dropped ones are collected young.
const blockCharge = 8 << 10;
const mostSpareWorkspace = 64 << 20;

/** Bytes for one tensor or several. Only resident blocks are listed, oldest first, in a ring. */
export class Block implements Storage {
  /** Meaningful while `spilled` is null. */
  declare address: number;
  declare spilled: Uint8Array | null;
  declare readonly bytes: number;
  /** The tensors made of it less those disposed. Dropped ones still count. */
  declare holders: number;
  /** The last call that used it. */
  declare call: number;
  /** Whether a call has read it since eviction last passed it over. */
  declare wasRead: boolean;
  /** How many suspended calls are using it. */
  declare locks: number;
  #previous: Block = this;
  #next: Block = this;

  constructor(address: number, bytes: number) {
    this.address = address;
    this.spilled = null;
    this.bytes = bytes;
    this.holders = 0;
    this.call = currentCall;
    this.wasRead = false;
    this.locks = 0;
  }

  get next(): Block {
    return this.#next;
  }

  retain(): void {
    this.holders++;
  }

  release(): void {
    if (--this.holders > 0) return;
    if (this === page) pageUsed = 0;
    else if (this.spilled === null) vacate(this);
    else regretEvicting(this);
  }

  link(before: Block): void {
    this.#previous = before.#previous;
    this.#next = before;
    before.#previous.#next = this;
    before.#previous = this;
  }

  unlink(): void {
    this.#previous.#next = this.#next;
    this.#next.#previous = this.#previous;
    this.#previous = this.#next = this;
  }
}

let currentCall = 0;

const ring = new Block(0, 0);
let residentBlocks = 0;
let residentBytes = 0;
let budget = leastBudget;
let spilledBytes = 0;
let reloadedBytes = 0;

let page: Block | null = null;
let pageUsed = 0;

let workspace = 0;
let workspaceBytes = 0;
let workspaceCall = 0;

/** Unpins what the last call used. */
export function beginCall(): void {
  currentCall++;
}

/** Keeps a block from eviction until the next `beginCall`. */
export function pin(block: Block): void {
  block.call = currentCall;
  block.wasRead = true;
}

const charged = () => residentBytes + residentBlocks * blockCharge;

function enlist(block: Block): void {
  block.link(ring);
  residentBlocks++;
  residentBytes += block.bytes;
}

function vacate(block: Block): void {
  block.unlink();
  residentBlocks--;
  residentBytes -= block.bytes;
  raw().free(block.address);
}

function spill(block: Block): void {
  block.spilled = copyOut(block.address, block.bytes);
  if (block === page) page = null;
  vacate(block);
  spilledBytes += block.bytes;
  // Regrets raise the budget, so it settles where they are a small part of all evictions.
  budget = Math.max(leastBudget, budget - (block.bytes + blockCharge) / 16);
}

/** The block was needed again, or would have been freed without a copy. */
function regretEvicting(block: Block): void {
  budget = Math.min(mostBudget, budget + 2 * (block.bytes + blockCharge));
}

/** Gives each block that was read a second chance. */
function evictDownTo(bytes: number): void {
  for (let visits = 2 * residentBlocks; visits > 0 && charged() > bytes; visits--) {
    const block = ring.next;
    if (block.call === currentCall || block.locks > 0 || block.wasRead) {
      block.wasRead = false;
      block.unlink();
      block.link(ring);
    } else {
      spill(block);
    }
  }
}

function tryAllocate(bytes: number): number {
  return raw<AlignedAllocator>().allocateAligned(bytes > pageBytes ? 64 : 16, bytes || 1) >>> 0;
}

/** Evicts all that it can before it gives up. */
function allocate(bytes: number): number {
  let address = tryAllocate(bytes);
  if (address !== 0) return address;
  let cause;
  try {
    if (workspaceCall < currentCall) dropWorkspace();
    evictDownTo(0);
    address = tryAllocate(bytes);
  } catch (error) {
    cause = error;
  }
  if (address !== 0) return address;
  throw new LimitError(
    `treejit is out of memory: ${bytes} more bytes do not fit beside the ${residentBytes} that ` +
      'this call uses. Its inputs, results and intermediates must fit in 4 GiB together. Work in ' +
      'smaller batches.',
    '',
    { cause },
  );
}

function allocateWithinBudget(bytes: number): number {
  if (charged() + bytes > budget) evictDownTo(budget - bytes);
  return allocate(bytes);
}

function newBlock(bytes: number): Block {
  const block = new Block(allocateWithinBudget(bytes), bytes);
  enlist(block);
  return block;
}

/** Where in its block the last `reserve` found room. */
export let reservedOffset = 0;

/** Room for one more tensor, in a block that is resident and pinned. */
export function reserve(bytes: number): Block {
  let block = page;
  if (bytes > mostSharedBytes) {
    block = newBlock(bytes);
    reservedOffset = 0;
  } else {
    if (block === null || pageUsed + bytes > pageBytes) {
      block = page = newBlock(pageBytes);
      pageUsed = 0;
    }
    block.call = currentCall;
    reservedOffset = pageUsed;
    pageUsed += (bytes + 15) & ~15;
  }
  block.holders++;
  return block;
}

/** Brings a spilled block back. */
export function reload(block: Block): void {
  regretEvicting(block);
  block.address = allocateWithinBudget(block.bytes);
  copyIn(block.spilled!, block.address);
  block.spilled = null;
  enlist(block);
  reloadedBytes += block.bytes;
}

/** The address of room for a call's intermediates, which the next call uses again. */
export function lendWorkspace(bytes: number): number {
  workspaceCall = currentCall;
  // One that is far too large would take room that the results may need.
  if (bytes > workspaceBytes || workspaceBytes - bytes > mostSpareWorkspace) {
    dropWorkspace();
    workspace = allocate(bytes);
    workspaceBytes = bytes;
  }
  return workspace;
}

function dropWorkspace(): void {
  raw().free(workspace);
  workspace = workspaceBytes = 0;
}

/**
 * Lets host code make calls of its own while a program is running on these blocks. They and its
 * workspace stay where they are, whatever is disposed, until the function that this gives is called.
 */
export function suspendCall(blocks: readonly Block[]): () => void {
  const lent = [workspace, workspaceBytes] as const;
  workspace = workspaceBytes = 0;
  for (const block of blocks) {
    block.retain();
    block.locks++;
  }
  return () => {
    dropWorkspace();
    [workspace, workspaceBytes] = lent;
    for (const block of blocks) {
      block.locks--;
      block.release();
    }
  };
}

export function heapUse() {
  return {
    residentBytes,
    budgetBytes: Math.round(budget),
    workspaceBytes,
    spilledBytes,
    reloadedBytes,
  };
}
