// Types that read a route's request and answer out of the generated schema.
import type { paths } from "./schema.js";

export type Method = "get" | "put" | "post" | "delete";

type Operation<M extends Method, P extends keyof paths> = NonNullable<paths[P][M]>;

/** The paths that take a method. */
export type PathOf<M extends Method> = { [P in keyof paths]: [Operation<M, P>] extends [never] ? never : P }[keyof paths];

export type Body<M extends Method, P extends keyof paths> =
  Operation<M, P> extends { requestBody: { content: { "application/json": infer B } } } ? B : never;

export type Answer<M extends Method, P extends keyof paths> =
  Operation<M, P> extends { responses: { 200: { content: { "application/json": infer A } } } } ? A : never;

type Parameters<M extends Method, P extends keyof paths> = Operation<M, P> extends { parameters: infer Given } ? Given : never;

export type Query<M extends Method, P extends keyof paths> = Parameters<M, P> extends { query?: infer Q } ? NonNullable<Q> : never;

/** Options that every request takes. */
export interface RequestOptions {
  signal?: AbortSignal | undefined;
}

/** All that a request to a route is made of. */
export type Request<M extends Method, P extends keyof paths> = RequestOptions &
  Omit<Parameters<M, P>, "header" | "cookie"> &
  ([Body<M, P>] extends [never] ? unknown : { body: Body<M, P> });

/** The paths that answer with a page of a list. */
export type ListPath = { [P in PathOf<"get">]: "items" extends keyof Answer<"get", P> ? P : never }[PathOf<"get">];

export type Item<P extends ListPath> = Answer<"get", P> extends { items: (infer I)[] } ? I : never;

/** The query of a list, less the cursor, which the client follows by itself. */
export type Filter<P extends ListPath> = Omit<Query<"get", P>, "cursor">;
