export const MASK = "[masked secret]";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL/i;
const SHORTEST_SECRET = 12;

/** The secret values that this process knows of, kept from models, commands and history. */
export class Secrets {
  readonly #values: string[];

  constructor(variables: Iterable<[name: string, value: string]>) {
    this.#values = [...variables]
      .filter(([name, value]) => SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET)
      .map(([, value]) => value);
  }

  mask(text: string): string {
    return this.#values.reduce((masked, value) => masked.replaceAll(value, MASK), text);
  }

  /** The environment that a command or an MCP server may have. */
  withoutKeys(environment: Record<string, string>): Record<string, string> {
    const isKey = (name: string): boolean => /_API_KEY$|^IVRALO_DATABASE_URL$/.test(name);
    return Object.fromEntries(Object.entries(environment).filter(([name]) => !isKey(name)));
  }
}
