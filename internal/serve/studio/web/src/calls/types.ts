export interface Recording {
  name: string;
  time: string;
}
