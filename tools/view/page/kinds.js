// A function is known by its row in the table of functions, and has one of these kinds.

export const KINDS = ['native', 'guest', 'sampled'];
export const [NATIVE, GUEST, SAMPLED] = [0, 1, 2];
export const NO_FUNCTION = -1;
