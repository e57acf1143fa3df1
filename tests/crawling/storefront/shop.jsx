// Its cards have neither links nor pictures, and its pager keeps its page in memory.
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Link, Route, Routes, useNavigate, useParams } from "react-router-dom";

function useApi(path) {
  const [answer, setAnswer] = useState();
  useEffect(() => {
    const token = document.cookie.match(/xsrf=(\w+)/)?.[1] ?? "";
    fetch(`/api${path}`, { headers: { "X-XSRF-Token": token } })
      .then((response) => response.json())
      .then(setAnswer);
  }, [path]);
  return answer;
}

function List() {
  const [page, setPage] = useState(1);
  const navigate = useNavigate();
  const list = useApi(`/list/${page}`);
  if (!list) return <p>Loading</p>;
  return (
    <>
      <h1>Desk</h1>
      <div className="grid">
        {list.products.map(({ id, name, price }) => (
          <div className="card" key={id} onClick={() => navigate(`/p/${id}`)}>
            <h3>{name}</h3>
            <span className="price">${price}</span>
          </div>
        ))}
      </div>
      <button disabled={list.isLast} onClick={() => setPage(page + 1)}>Next</button>
    </>
  );
}

function Product() {
  const product = useApi(`/p/${useParams().id}`);
  if (!product) return <p>Loading</p>;
  return (
    <div className="product">
      <h1>{product.name}</h1>
      <p className="price">${product.price}</p>
      <p>SKU: {product.sku}</p>
      <button>Add to cart</button>
    </div>
  );
}

document.cookie = "guest=7; path=/";
createRoot(document.getElementById("root")).render(
  <BrowserRouter>
    <header><Link to="/">Paperworks</Link></header>
    <main>
      <Routes>
        <Route path="/" element={<List />} />
        <Route path="/p/:id" element={<Product />} />
      </Routes>
    </main>
  </BrowserRouter>,
);
