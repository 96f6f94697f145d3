export type InOrder = <T>(work: () => Promise<T>) => Promise<T>;

/** Gives a function that runs what it is given one at a time. */
export function inOrder(): InOrder {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
}
