// The inspector module's bytes as text, which the build supplies.
export * from '../../core/embedded.js';
