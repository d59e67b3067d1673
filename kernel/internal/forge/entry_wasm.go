package forge

const stubCount = 1 << 11
