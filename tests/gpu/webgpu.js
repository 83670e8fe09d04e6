// Dawn, for code outside this package.
export * from 'webgpu';
