// The main entry, `treejit`.
export {};
