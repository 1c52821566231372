export function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^data:.*,|^data:$/, ""));
    reader.onerror = () =>
      reject(new Error(`${file.name} cannot be read. If it is a folder, drop its files or a zip.`));
    reader.readAsDataURL(file);
  });
}
