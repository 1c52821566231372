import { InputError } from "@cubisect/model";

/** A request that this service will not carry out, with the HTTP status that says why. */
export class HttpError extends InputError {
  constructor(
    readonly statusCode: number,
    message: string,
  ) {
    super(message);
  }
}
