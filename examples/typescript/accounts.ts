export class Accounts {
  private readonly names = new Set<string>();

  async open(name: string): Promise<void> {
    if (this.names.has(name)) {
      throw new Error(`${name} is taken`);
    }
    this.names.add(name);
  }

  has(name: string): boolean {
    return this.names.has(name);
  }
}
