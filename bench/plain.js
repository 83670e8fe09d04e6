// No library: a tensor is its typed array.
export const load = () => ({ tensor: (data) => data, read: (data) => data, release() {} });
